message: Load the profile and the settings together
bugs: []
before:
  page.js: |
    export async function loadPage(api, id) {
      const profile = await api.profile(id);
      const settings = await api.settings(id);
      return { profile, settings };
    }
after:
  page.js: |
    export async function loadPage(api, id) {
      const [profile, settings] = await Promise.all([api.profile(id), api.settings(id)]);
      return { profile, settings };
    }
