"""The compiled steps of the methods of Cunningham, Smyth and Hurley (1995)."""
