"""How a kind is declared, and how one step of it runs."""
