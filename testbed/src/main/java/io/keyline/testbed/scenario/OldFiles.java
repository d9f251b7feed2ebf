package io.keyline.testbed.scenario;

import java.util.List;

/** IBM i files that were made from DDS, not by SQL. */
final class OldFiles {
  private static final List<String> COLUMNS =
      List.of("ITEM_NO NUMERIC(7)", "DESCR CHAR(20)", "PRICE DECIMAL(9,2)");
  private static final List<String> DDS =
      List.of(
          "     A          R ITEMREC",
          "     A            ITEM_NO        7S 0",
          "     A            DESCR         20A",
          "     A            PRICE          9P 2",
          "     A          K ITEM_NO");
  private static final Table PRODUCT =
      new Table(
          "PRODUCT",
          COLUMNS,
          List.of("100, 'bolt', 0.12", "200, 'nut', 0.08", "300, 'hinge', 4.5"));

  private OldFiles() {}

  static void ddsKey(Stage stage) {
    createFile(stage, "PRODUCT", 1);
    stage.fill(PRODUCT);
    Pipeline keyed = stage.pipeline(PRODUCT).deploy();
    Pipeline addressed = stage.pipeline(PRODUCT);
    addressed.source().set("dds.keys", "false");
    addressed.deploy();
    keyed.awaitStreaming(PRODUCT);
    addressed.awaitStreaming(PRODUCT);
    stage.source(
        PRODUCT.insert("400, 'latch', 2.75"),
        "UPDATE {s}.PRODUCT SET PRICE = 0.14 WHERE ITEM_NO = 100",
        "DELETE FROM {s}.PRODUCT WHERE ITEM_NO = 200");
    keyed.expectPrimaryKey(PRODUCT, "ITEM_NO");
    keyed.source().expectWarning("a warning says that nothing enforces it", "ITEM_NO", "enforce");
    keyed.expectEqual(PRODUCT);
    addressed.expectPrimaryKey(PRODUCT, "_RRN");
    addressed.expectEqualByAddress(PRODUCT);
  }

  static void members(Stage stage) {
    Table file = new Table("PRICES", COLUMNS, List.of("100, 'default member', 1"));
    Table north = new Table("PRICES_N", COLUMNS, List.of("100, 'north', 2"));
    Table south = new Table("PRICES_S", COLUMNS, List.of("100, 'south', 3", "101, 'south', 3"));
    createFile(stage, "PRICES", 3);
    stage.command("ADDPFM FILE({s}/PRICES) MBR(NORTH)");
    stage.command("ADDPFM FILE({s}/PRICES) MBR(SOUTH)");
    stage.source(
        "CREATE ALIAS {s}.PRICES_N FOR {s}.PRICES (NORTH)",
        "CREATE ALIAS {s}.PRICES_S FOR {s}.PRICES (SOUTH)");
    List.of(file, north, south).forEach(stage::fill);
    Pipeline pipeline = stage.pipeline(file, north).deploy();
    pipeline.awaitStreaming(file, north);
    stage.source(
        south.insert("200, 'south', 30"),
        "DELETE FROM {s}.PRICES_S WHERE ITEM_NO = 100",
        north.insert("200, 'north', 20"),
        file.insert("200, 'default member', 10"));
    pipeline.expectEqual(file, north);
    pipeline.source().expectWarning("a warning lists the member that is ignored", "SOUTH");
    stage.check("that member has no topic", 0L, pipeline.topic(south).written());
    stage.check("and no table", false, pipeline.target().exists(south));
  }

  private static void createFile(Stage stage, String name, int members) {
    stage.quietly(Stage.asSql("CRTSRCPF FILE({s}/QDDSSRC) MBR(" + name + ")"));
    for (int i = 0; i < DDS.size(); i++) {
      stage.transcript().line(i == 0 ? "DDS" : "", DDS.get(i));
      stage.quietly("INSERT INTO {s}.QDDSSRC VALUES (%s, 0, '%s')".formatted(i + 1, DDS.get(i)));
    }
    stage.command("CRTPF FILE({s}/%s) SRCFILE({s}/QDDSSRC) MAXMBRS(%s)".formatted(name, members));
    stage.command("STRJRNPF FILE({s}/" + name + ") JRN({s}/QSQJRN) IMAGES(*BOTH)");
  }
}
