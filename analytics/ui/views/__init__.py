"""One module for each page. `analytics.ui.navigation` lists them."""
