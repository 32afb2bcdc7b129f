"""From a file, a table or a registered name to instances with their answers."""
