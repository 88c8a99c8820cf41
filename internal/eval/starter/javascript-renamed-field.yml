message: Use camel case in the user response
bugs:
  - file: server/user.js
    lines: 2
    also: public/header.js:3
    description: >-
      The response field display_name is renamed to displayName, but the client in header.js still reads
      display_name, gets undefined and throws.
before:
  server/user.js: |
    export function userResponse(user) {
      return { id: user.id, display_name: user.name };
    }
  server/app.js: |
    import { userResponse } from "./user.js";

    export function routes(app) {
      app.get("/api/me", (req, res) => res.json(userResponse(req.user)));
    }
  public/header.js: |
    export async function greet(element) {
      const me = await (await fetch("/api/me")).json();
      element.textContent = "Hello, " + me.display_name.split(" ")[0];
    }
after:
  server/user.js: |
    export function userResponse(user) {
      return { id: user.id, displayName: user.name };
    }
