import type { ClashKind } from '../../api/types'

/** Why each kind of clash cannot merge, and what usually settles it. */
export const ADVICE: Record<ClashKind, string> = {
  cell: 'A cell can hold only one value, so choose the one that is right.',
  'row-deleted': 'Taking the parked change brings the row back. Keeping the current data leaves it deleted.',
  'row-edited': 'Taking the parked change deletes the row, with its newer edits.',
  'row-exists':
    'Two different rows were added under one key. To have both, keep the current one and add the other again.',
  unique:
    'No two rows may share this value. Choose cell by cell to give the parked row another, or change the other row first.',
  'no-parent':
    'The change links to a row that has been deleted. Link it to another row, or revert the deletion in History first.',
  'has-child':
    'Other rows now link to the row that this change removes. Change or delete those first, or keep the row.',
  check: 'Together the two changes break a rule of the table, such as a count that may not go below zero.',
  'not-null': 'A column that must have a value would be left without one. Choose cell by cell to type one.',
  range: 'The merged value does not fit its column. Choose cell by cell to type one that does.',
  schema: 'The table’s design changed in the meantime. Running the change again on today’s table often works.',
  refused: 'These changes could not be merged. Running the parked one again on today’s data often works.',
  follower: 'This change builds on one that was not applied.',
  settled: 'Two people settled the same conflict in different ways. The current data is from whoever was first.',
  membership: 'This change does not agree with a change to the member list.',
}
