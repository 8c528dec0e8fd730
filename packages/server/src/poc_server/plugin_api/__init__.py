"""What plugins use to add routes, pages and background work. `poc_server` exports the public names."""
