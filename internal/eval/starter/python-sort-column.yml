message: Let the user choose the order
bugs:
  - file: views.py
    lines: 11
    description: >-
      SQL injection: the order request parameter is interpolated into the ORDER BY clause of the query with no
      allow-list.
before:
  views.py: |
    from flask import Flask, jsonify, request

    from db import connection

    app = Flask(__name__)


    @app.get("/books")
    def books():
        rows = connection().execute("SELECT title FROM books WHERE author = ?", [request.args["author"]])
        return jsonify([row[0] for row in rows])
  db.py: |
    import sqlite3


    def connection():
        return sqlite3.connect("books.db")
after:
  views.py: |
    from flask import Flask, jsonify, request

    from db import connection

    app = Flask(__name__)


    @app.get("/books")
    def books():
        order = request.args.get("order", "title")
        query = f"SELECT title FROM books WHERE author = ? ORDER BY {order}"
        rows = connection().execute(query, [request.args["author"]])
        return jsonify([row[0] for row in rows])
