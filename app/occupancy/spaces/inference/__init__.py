"""Answers, from memory where they can be."""
