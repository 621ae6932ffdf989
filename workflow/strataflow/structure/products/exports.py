"""Write a model in the formats that `exports` lists."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pyvista as pv

from strataflow.errors import InputError
from strataflow.files import file_name
from strataflow.structure.observations import XYZ
from strataflow.structure.products.blocks import AIR_NAME, Grid, block_model
from strataflow.structure.products.model import FAULT, Model, rgb
from strataflow.structure.products.settings import ExportSettings
from strataflow.structure.products.surface_formats import SURFACE_FORMATS, Sheet
from strataflow.tables import write_csv


def _sheets(model: Model) -> list[Sheet]:
    contacts = [Sheet(name, surface, rgb(model.colours[name])) for name, surface in model.surfaces.items()]
    return contacts + [Sheet(name, surface, rgb(FAULT), True) for name, surface in model.faults.items()]


def _figures(blocks: pd.DataFrame) -> dict[str, np.ndarray]:
    return {str(name): column.to_numpy() for name, column in blocks.select_dtypes(np.float32).items()}


def _write_parquet(model: Model, grid: Grid, blocks: pd.DataFrame, path: Path) -> None:
    described = blocks.copy(deep=False)
    described.attrs = {"crs": model.observations.crs, "origin": grid.origin.tolist(), "shape": grid.shape}
    described.to_parquet(path, index=False)


def _write_csv(model: Model, grid: Grid, blocks: pd.DataFrame, path: Path) -> None:
    write_csv(blocks, path)


def _write_vtk(model: Model, grid: Grid, blocks: pd.DataFrame, path: Path) -> None:
    image = pv.ImageData(dimensions=np.add(grid.shape, 1), spacing=grid.size, origin=grid.origin)
    image.cell_data["unit"] = blocks.unit.to_numpy()
    if model.uncertain:
        # One array, since VTK does not escape the names of arrays, which users' names could break.
        entropy, *chances = _figures(blocks).values()
        image.cell_data.update({"entropy": entropy, "probabilities": np.column_stack(chances)})
    image.save(path)


def _write_omf(model: Model, grid: Grid, blocks: pd.DataFrame, path: Path) -> None:
    """OMF 1, the version that mining packages import: the surfaces, the contacts observed and the blocks."""
    import omf

    def units(names: pd.Series, location: str) -> omf.MappedData:
        colours = omf.ColorArray(array=[rgb(colour) for colour in model.colours.values()])
        legends = [omf.Legend(name="unit", values=omf.StringArray(array=list(model.colours)))]
        legends.append(omf.Legend(name="colour", values=colours))
        codes = pd.Index(model.colours).get_indexer(names.where(names != AIR_NAME))
        return omf.MappedData(name="unit", array=codes, legends=legends, location=location)

    elements = []
    for sheet in _sheets(model):
        shape = omf.SurfaceGeometry(vertices=np.array(sheet.triangles.points), triangles=sheet.triangles.regular_faces)
        data = [] if sheet.spread is None else [omf.ScalarData(name="spread", array=sheet.spread, location="vertices")]
        name = f"{sheet.name} (fault)" if sheet.is_fault else sheet.name
        elements.append(omf.SurfaceElement(name=name, geometry=shape, data=data, color=sheet.rgb))
    if len(contacts := model.observations.contacts):
        names = pd.Series([model.observations.stratigraphy.contacts[index].name for index in contacts.contact])
        shape = omf.PointSetGeometry(vertices=np.array(contacts[XYZ], order="C"))
        elements.append(omf.PointSetElement(name="Observed contacts", geometry=shape, data=[units(names, "vertices")]))
    widths = {f"tensor_{axis}": np.full(n, side) for axis, n, side in zip("uvw", grid.shape, grid.size, strict=True)}
    # In OMF, z changes fastest.
    turned = blocks.iloc[np.arange(len(blocks)).reshape(grid.shape[::-1]).T.ravel()]
    data = [units(turned["name"], "cells")]
    data += [omf.ScalarData(name=name, array=a.astype(float), location="cells") for name, a in _figures(turned).items()]
    shape = omf.VolumeGridGeometry(origin=grid.origin, **widths)
    elements.append(omf.VolumeElement(name="Blocks", geometry=shape, data=data, color="gray"))
    omf.OMFWriter(
        omf.Project(name="strataflow", description=model.observations.crs or "", elements=elements), str(path)
    )


# By the name in `exports`: the file and the writer.
BLOCK_FORMATS: dict[str, tuple[str, Callable[[Model, Grid, pd.DataFrame, Path], None]]] = {
    "parquet": ("blocks.parquet", _write_parquet),
    "csv": ("blocks.csv", _write_csv),
    "vtk": ("blocks.vti", _write_vtk),
    "omf": ("model.omf", _write_omf),
}


def check_exports(bounds: np.ndarray, settings: ExportSettings) -> None:
    """Refuse what could not be written, without needing the model."""
    if "omf" in settings.exports and not find_spec("omf"):
        raise InputError("exports: omf needs the export extra. In strataflow's clone, type: pip install '.[export]'")
    if BLOCK_FORMATS.keys() & set(settings.exports):
        Grid.over(bounds, settings.block_size)


def export(model: Model, settings: ExportSettings, folder: Path) -> None:
    """Each file gets a .prj beside it if the CRS is known, since most of these formats have no place for one."""
    check_exports(model.observations.bounds, settings)
    written, formats = [], [entry for name, entry in SURFACE_FORMATS.items() if name in settings.exports]
    for sheet in _sheets(model) if formats else []:
        for suffix, write_sheet in formats:
            path = folder / ("faults" if sheet.is_fault else "surfaces") / f"{file_name(sheet.name)}{suffix}"
            path.parent.mkdir(parents=True, exist_ok=True)
            write_sheet(sheet, path)
            written.append(path)
    folder.mkdir(parents=True, exist_ok=True)
    if wanted := [entry for name, entry in BLOCK_FORMATS.items() if name in settings.exports]:
        grid = Grid.over(model.observations.bounds, settings.block_size)
        blocks = block_model(model, grid)
        for name, write_blocks in wanted:
            write_blocks(model, grid, blocks, folder / name)
            written.append(folder / name)
    if model.observations.crs:
        for path in written:
            path.with_suffix(".prj").write_text(model.observations.crs, encoding="utf-8")
