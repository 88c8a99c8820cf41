message: Stop sorting the caller's array
bugs: []
before:
  rank.ts: |
    export function best(scores: number[], count: number): number[] {
      return scores.sort((a, b) => b - a).slice(0, count);
    }
after:
  rank.ts: |
    export function best(scores: number[], count: number): number[] {
      return [...scores].sort((a, b) => b - a).slice(0, count);
    }
