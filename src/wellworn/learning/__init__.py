"""How long things really take, learned from time stamps. It knows no family and no store."""
