message: Give the volume a default
bugs:
  - file: player.ts
    lines: 7
    description: >-
      A volume of 0 is falsy, so || replaces silent with the default of 80; it needs ?? for a missing value.
before:
  player.ts: |
    export interface Options {
      /** From 0, which is silent, to 100. */
      volume: number;
    }

    export function gain(options: Options): number {
      return options.volume / 100;
    }
after:
  player.ts: |
    export interface Options {
      /** From 0, which is silent, to 100. */
      volume?: number;
    }

    export function gain(options: Options): number {
      return (options.volume || 80) / 100;
    }
