"""A language model on another server, as a suggester for the head of the queue.

It never becomes a task's current model, which goes on suggesting for every item, and so is there
whenever the language model fails. A version that has beaten it `is_leading`.
"""
