package io.keyline.db2i.catalog;

import io.keyline.db2i.host.ObjectName;
import io.keyline.table.TableId;

/**
 * The member that a table's name stands for.
 *
 * @param table the file's SQL name
 * @param file its system name
 * @param alone whether the file has no other member
 * @param dense whether it holds no deleted record, so that its RRNs are 1 to {@code rows}
 */
public record Member(
    TableId table, ObjectName file, String name, boolean alone, long rows, boolean dense) {}
