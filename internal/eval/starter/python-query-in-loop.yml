message: Show the author of each post
bugs:
  - file: feed.py
    lines: 6
    description: >-
      N+1 queries: the loop makes one database query for the author of each of 500 posts on every request, where a
      join or batch would do.
before:
  feed.py: |
    def feed(db):
        """The front page: it is requested hundreds of times a second."""
        posts = db.query("SELECT id, author_id, title FROM posts ORDER BY id DESC LIMIT 500")
        return [{"title": post.title} for post in posts]
after:
  feed.py: |
    def feed(db):
        """The front page: it is requested hundreds of times a second."""
        posts = db.query("SELECT id, author_id, title FROM posts ORDER BY id DESC LIMIT 500")
        items = []
        for post in posts:
            author = db.query("SELECT name FROM users WHERE id = %s", post.author_id)[0]
            items.append({"title": post.title, "author": author.name})
        return items
