message: Use an icon for closing the dialog
bugs:
  - file: Dialog.tsx
    lines: 5
    description: >-
      The close button became a div with a click handler: it cannot take keyboard focus and has no accessible name
      for a screen reader.
before:
  Dialog.tsx: |
    export function Dialog({ title, onClose }: { title: string; onClose: () => void }) {
      return (
        <section role="dialog" aria-label={title}>
          <h2>{title}</h2>
          <button onClick={onClose}>Close</button>
        </section>
      );
    }
after:
  Dialog.tsx: |
    export function Dialog({ title, onClose }: { title: string; onClose: () => void }) {
      return (
        <section role="dialog" aria-label={title}>
          <h2>{title}</h2>
          <div className="icon-close" onClick={onClose} />
        </section>
      );
    }
