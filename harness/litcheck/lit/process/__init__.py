"""Starting, limiting and ending processes. All that differs between systems is here."""
