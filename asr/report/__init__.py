"""Word accuracy, confusions and figures."""
