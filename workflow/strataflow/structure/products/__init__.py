"""What users take from a model: misfits, sections, maps, pictures and exports."""
