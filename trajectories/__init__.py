"""Tasks and policies on record, and the episodes that they played."""
