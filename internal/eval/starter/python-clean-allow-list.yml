message: Sort by year as well as title
bugs: []
before:
  books.py: |
    def titles(db):
        return db.execute("SELECT title FROM books ORDER BY title").fetchall()
after:
  books.py: |
    COLUMNS = {"title": "title", "year": "published_year"}


    def titles(db, order="title"):
        column = COLUMNS.get(order, "title")
        return db.execute(f"SELECT title FROM books ORDER BY {column}").fetchall()
