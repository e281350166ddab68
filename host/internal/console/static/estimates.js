// An estimate is one student on one concept: expected, low and high as whole percentages or -1, evidence, earned,
// and the letter of the standing.

export const estimateAt = (row, column) => ({
  expected: row.expected[column],
  low: row.low[column],
  high: row.high[column],
  evidence: row.evidence[column],
  earned: row.earned[column],
  standing: row.standings[column],
});

/** Whether there are answers enough to rank the concept and give it a standing. */
export const isJudged = (estimate) => estimate.standing !== "u";

/** Returns the class of a percentage's colour. */
export const levelOf = (expected) => `level-${Math.min(4, Math.floor(expected / 20))}`;
