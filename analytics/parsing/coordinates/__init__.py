"""Tables of ground coordinates, as they are pasted from a spreadsheet or a survey."""
