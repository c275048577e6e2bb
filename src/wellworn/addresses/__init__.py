"""Geocoding: from an address as people type it to a place. It knows no family."""
