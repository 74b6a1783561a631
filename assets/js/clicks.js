// What a click on a figure means. A trace's `meta` says which settings it changes.
// An exported course includes this file. See player.js for the rules that follow from that.

/**
 * Return the settings that a click on a point chooses.
 * `meta.row` names a setting, and `meta.rows` has its value for each point or row. `meta.column` and
 * `meta.columns` do the same for the columns of a matrix. `meta.also` holds any further settings.
 */
export function settingsForClick({ data: { meta }, pointNumber }) {
  const [row, column] = Array.isArray(pointNumber) ? pointNumber : [pointNumber];
  const changes = { ...meta.also, [meta.row]: meta.rows[row] };
  if (meta.column) changes[meta.column] = meta.columns[column];
  return changes;
}
