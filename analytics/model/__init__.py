"""Plain typed values, and the errors that users see."""
