"""Contacts, dips and rock units to 3D surfaces and units (Hillier et al. 2021)."""
