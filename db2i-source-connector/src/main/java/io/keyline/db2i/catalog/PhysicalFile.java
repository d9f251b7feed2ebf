package io.keyline.db2i.catalog;

import io.keyline.db2i.host.ObjectName;
import io.keyline.db2i.image.Field;
import io.keyline.setting.TableSettings;
import io.keyline.source.Capture;
import io.keyline.source.SourceTable;
import io.keyline.table.Problem;
import io.keyline.table.TableDefinition;
import java.util.List;

/** One member of a journaled physical file. */
public record PhysicalFile(
    TableDefinition definition,
    Member member,
    List<Field> fields,
    ObjectName journal,
    boolean bothImages,
    List<String> warnings)
    implements SourceTable {
  /** The memo of a member that has had no deleted record since it was described. */
  public static final String DENSE = "dense";

  public static PhysicalFile of(Capture capture) {
    return (PhysicalFile) capture.table();
  }

  @Override
  public String log() {
    return journal.toString();
  }

  @Override
  public long estimatedRows() {
    return member.rows();
  }

  @Override
  public List<Problem> problems(Capture capture) {
    if (bothImages || capture.byAddress()) {
      return List.of();
    }
    return List.of(
        new Problem(
            "tables",
            definition.id()
                + " is journaled with IMAGES(*AFTER), and its key needs the old values.",
            "Run %s, or set %s=rrn."
                .formatted(bothImagesCommand(), TableSettings.nameOf(definition.id(), "key"))));
  }

  public String bothImagesCommand() {
    return "CHGJRNOBJ OBJ((" + member.file() + " *FILE)) ATR(*IMAGES) IMAGES(*BOTH)";
  }

  @Override
  public String fingerprint() {
    return Fingerprint.of(member, fields);
  }

  @Override
  public Evolution since(String fingerprint) {
    return Fingerprint.compare(member, fields, fingerprint);
  }

  @Override
  public String memo() {
    return member.dense() ? DENSE : "";
  }
}
