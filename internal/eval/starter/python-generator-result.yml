message: Read rows lazily
bugs:
  - file: rows.py
    lines: 6
    also: summary.py:6
    description: >-
      read_rows now returns a generator instead of a list, but its caller mean_price calls len on the rows, which
      raises TypeError.
before:
  rows.py: |
    import csv


    def read_rows(path):
        with open(path, newline="") as f:
            return list(csv.DictReader(f))
  summary.py: |
    from rows import read_rows


    def mean_price(path):
        rows = read_rows(path)
        return sum(float(row["price"]) for row in rows) / len(rows)
after:
  rows.py: |
    import csv


    def read_rows(path):
        with open(path, newline="") as f:
            yield from csv.DictReader(f)
