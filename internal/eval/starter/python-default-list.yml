message: Let callers pass their own tags
bugs:
  - file: notes.py
    lines: 1
    description: >-
      The mutable default argument is one list shared between calls, so an appended urgent tag leaks into every
      later note.
before:
  notes.py: |
    def make_note(text):
        tags = []
        if text.endswith("!"):
            tags.append("urgent")
        return {"text": text, "tags": tags}
after:
  notes.py: |
    def make_note(text, tags=[]):
        if text.endswith("!"):
            tags.append("urgent")
        return {"text": text, "tags": tags}
