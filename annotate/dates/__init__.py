"""How each language writes a date. The month is a word, so that no reader takes it for the day."""
