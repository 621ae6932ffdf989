"""Users' tables, drill holes and maps, checked and turned into `Observations`."""
