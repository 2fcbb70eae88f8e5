/** Changes the entry for one source in a list of overrides, adding it if need be. */
export function override<T extends { source: string }>(list: T[] | undefined, change: T): T[] {
  const others = list?.filter(({ source }) => source !== change.source) ?? []
  return [...others, { ...list?.find(({ source }) => source === change.source), ...change }]
}

const TYPES: [type: string, label: string, family: RegExp][] = [
  ['TEXT', 'Text', /^(var)?char|text/i],
  ['BOOLEAN', 'Yes or no', /^bool|^tinyint\(1\)/i],
  ['BIGINT', 'Whole number', /^(tiny|small|medium|big)?int/i],
  ['DECIMAL(18,2)', 'Decimal or money', /^decimal/i],
  ['DOUBLE', 'Approximate number', /^double|^float/i],
  ['DATETIME', 'Date and time', /^datetime|^timestamp/i],
  ['DATE', 'Date', /^date/i],
  ['TIME', 'Time', /^time/i],
]

/** The types to offer for a column, in plain words. The one that it has keeps its exact size. */
export function typeChoices(current: string) {
  const own = TYPES.find(([, , family]) => family.test(current))
  const choices = TYPES.map((each) => ({ value: each === own ? current : each[0], label: each[1] }))
  return own ? choices : [{ value: current, label: current }, ...choices]
}
