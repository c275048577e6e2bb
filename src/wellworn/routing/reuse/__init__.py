"""What tours and fleets do alike with their cases: adapt them, keep habits, and stay steady."""
