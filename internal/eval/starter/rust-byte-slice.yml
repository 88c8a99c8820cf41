message: Shorten long titles
bugs:
  - file: src/title.rs
    lines: 5
    description: >-
      Slicing the string at byte 40 panics when that is not a UTF-8 character boundary, as in a title with
      multi-byte characters.
before:
  src/title.rs: |
    /// Returns a post's title as the list shows it. Titles are in any language.
    pub fn label(title: &str) -> String {
        title.trim().to_string()
    }
after:
  src/title.rs: |
    /// Returns a post's title as the list shows it. Titles are in any language.
    pub fn label(title: &str) -> String {
        let title = title.trim();
        if title.len() > 40 {
            return format!("{}...", &title[..40]);
        }
        title.to_string()
    }
