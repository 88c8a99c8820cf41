message: Keep the line breaks of comments
bugs:
  - file: comments.js
    lines: 4
    description: >-
      Stored cross-site scripting (XSS): the text of a comment is assigned to innerHTML unescaped, so a visitor can
      inject HTML and script.
before:
  comments.js: |
    // Comments are written by any visitor.
    export function showComment(list, comment) {
      const item = document.createElement("li");
      item.textContent = comment.text;
      list.append(item);
    }
after:
  comments.js: |
    // Comments are written by any visitor.
    export function showComment(list, comment) {
      const item = document.createElement("li");
      item.innerHTML = comment.text.replaceAll("\n", "<br>");
      list.append(item);
    }
