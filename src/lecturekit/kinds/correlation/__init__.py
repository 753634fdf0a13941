"""How closely two columns move together, or every pair of several."""
