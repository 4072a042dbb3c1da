"""What only the lessons use: replicates, batched fits, tables, labs and puzzles."""

from . import marks as marks
