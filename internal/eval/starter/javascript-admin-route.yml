message: Let administrators delete users
bugs:
  - file: admin.js
    lines: 7
    description: >-
      The delete route lacks the requireAdmin authorisation middleware, so anyone, unauthenticated, can delete any
      user.
before:
  admin.js: |
    import { requireAdmin } from "./auth.js";

    export function routes(app, users) {
      app.get("/admin/users", requireAdmin, async (req, res) => {
        res.json(await users.all());
      });
    }
  auth.js: |
    export function requireAdmin(req, res, next) {
      return req.user?.admin ? next() : res.sendStatus(403);
    }
after:
  admin.js: |
    import { requireAdmin } from "./auth.js";

    export function routes(app, users) {
      app.get("/admin/users", requireAdmin, async (req, res) => {
        res.json(await users.all());
      });
      app.delete("/admin/users/:id", async (req, res) => {
        await users.remove(req.params.id);
        res.sendStatus(204);
      });
    }
