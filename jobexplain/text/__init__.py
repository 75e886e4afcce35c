"""Text as people paste it and as commands print it: damage, tables, values and phrasing."""
