package io.keyline.testbed.mssql;

import static java.util.Objects.requireNonNull;

import io.keyline.testbed.mssql.SqlType.Kind;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** The catalog views of the schema sys, with the columns that tools commonly read. */
final class SystemViews {
  /** Something that a table has, with its place among its like, from 1. */
  record Part<T>(Table table, T item, int ordinal) {}

  record SchemaObject(int id, ObjectName name, String type, int parent) {}

  private static final Map<String, String> DESCRIPTIONS =
      Map.of(
          "U",
          "USER_TABLE",
          "PK",
          "PRIMARY_KEY_CONSTRAINT",
          "UQ",
          "UNIQUE_CONSTRAINT",
          "F",
          "FOREIGN_KEY_CONSTRAINT",
          "C",
          "CHECK_CONSTRAINT",
          "D",
          "DEFAULT_CONSTRAINT");
  private static final Element.Key HEAP =
      new Element.Key("", Element.Role.INDEX, false, List.of(), List.of(), null, false, true);

  private final Session session;
  private final Supplier<List<Table>> tables;

  private SystemViews(Session session, Supplier<List<Table>> tables) {
    this.session = session;
    this.tables = tables;
  }

  /** Whether the view's {@code object_id} is that of a table, so that it can be sought. */
  static boolean isByTable(ObjectName name) {
    return Names.same(name.schema(), "sys")
        && List.of("columns", "all_columns", "indexes", "index_columns")
            .contains(Names.key(name.name()));
  }

  static @Nullable Relation find(ObjectName name, Session session, Predicate<Table> shown) {
    Supplier<List<Table>> tables =
        () ->
            (Names.same(name.database(), "tempdb")
                    ? session.temporary.values()
                    : session.catalog.tables(session.transaction))
                .stream().filter(shown).toList();
    SystemViews views = new SystemViews(session, tables);
    View<?> view =
        Names.same(name.schema(), "sys")
            ? views.view(Names.key(name.name()))
            : Names.same(name.schema(), "INFORMATION_SCHEMA")
                ? InformationSchema.view(Names.key(name.name()), views)
                : null;
    return view == null ? null : view.relation();
  }

  static Stream<Kind> kinds() {
    return Arrays.stream(Kind.values()).filter(kind -> kind != Kind.NULL);
  }

  static Stream<SchemaObject> objects(List<Table> tables) {
    return tables.stream()
        .flatMap(
            table ->
                Stream.concat(
                    Stream.of(new SchemaObject(table.id, table.name, "U", 0)),
                    table.constraints.stream()
                        .filter(each -> !typeOf(each).isEmpty())
                        .map(each -> object(table, each))));
  }

  private static SchemaObject object(Table table, Element constraint) {
    return new SchemaObject(
        table.id * 2048 + 1_000_000 + table.constraints.indexOf(constraint),
        new ObjectName("", table.name.schema(), constraint.name()),
        typeOf(constraint),
        table.id);
  }

  static String typeOf(Element element) {
    if (element instanceof Element.Key key) {
      return key.role() == Element.Role.PRIMARY_KEY ? "PK" : key.isConstraint() ? "UQ" : "";
    }
    return element instanceof Element.ForeignKey
        ? "F"
        : element instanceof Element.Check ? "C" : "D";
  }

  Stream<Table> tables() {
    return tables.get().stream();
  }

  Stream<Catalog.Schema> schemas() {
    return session.catalog.schemas().stream();
  }

  <T> Stream<Part<T>> parts(Function<Table, List<T>> items) {
    return tables().flatMap(table -> numbered(table, items.apply(table)));
  }

  static <T> Stream<Part<T>> numbered(Table table, List<T> items) {
    return IntStream.range(0, items.size()).mapToObj(i -> new Part<>(table, items.get(i), i + 1));
  }

  private @Nullable View<?> view(String name) {
    return switch (name) {
      case "schemas" ->
          new View<>(this::schemas)
              .text("name", Catalog.Schema::name)
              .number("schema_id", Catalog.Schema::id);
      case "objects", "all_objects" ->
          describe(new View<>(() -> objects(tables.get())), object -> object);
      case "tables" ->
          describe(
                  new View<>(this::tables), table -> new SchemaObject(table.id, table.name, "U", 0))
              .number("temporal_type", table -> 0)
              .number("history_table_id", table -> null)
              .flag("is_memory_optimized is_replicated is_tracked_by_cdc", table -> false);
      case "columns", "all_columns" -> columns(column -> true);
      case "identity_columns" -> columns(column -> column.identity() != null);
      case "computed_columns" ->
          columns(column -> column.formula() != null)
              .add(
                  "definition",
                  SqlType.TEXT,
                  part -> "(" + requireNonNull(part.item().formula()).text() + ")")
              .flag("is_persisted", part -> requireNonNull(part.item().formula()).persisted());
      case "types" ->
          new View<>(SystemViews::kinds)
              .text("name", Kind::sqlName)
              .number("system_type_id user_type_id", kind -> kind.id)
              .number("schema_id", kind -> 4)
              .flag("is_user_defined is_assembly_type", kind -> false);
      case "indexes" -> indexes();
      case "index_columns" -> indexColumns();
      case "key_constraints" ->
          constraints(Element.Key.class)
              .number("unique_index_id", part -> indexId(part.table(), part.item()));
      case "default_constraints" ->
          constraints(Element.Default.class)
              .number("parent_column_id", part -> part.table().column(part.item().column()).id())
              .add("definition", SqlType.TEXT, part -> part.item().text());
      case "check_constraints" ->
          constraints(Element.Check.class)
              .add("definition", SqlType.TEXT, part -> part.item().text())
              .flag("is_disabled", part -> !part.item().enabled());
      case "foreign_keys" ->
          constraints(Element.ForeignKey.class)
              .number("referenced_object_id", part -> session.table(part.item().parent()).id)
              .flag("is_disabled", part -> !part.item().enabled())
              .number("delete_referential_action", part -> part.item().cascades() ? 1 : 0)
              .number("update_referential_action", part -> 0);
      case "partitions" -> partitions();
      case "foreign_key_columns" -> foreignKeyColumns();
      // No trigger can be created here, so the view is rightly empty.
      case "triggers" ->
          new View<>(Stream::empty)
              .text("name", none -> null)
              .number("object_id parent_id", none -> null)
              .flag("is_disabled is_instead_of_trigger", none -> false);
      case "databases" ->
          new View<>(() -> Stream.of("master", "tempdb", Catalog.DATABASE))
              .text("name", database -> database)
              .number(
                  "database_id",
                  database -> database.equals("master") ? 1 : database.equals("tempdb") ? 2 : 5)
              .text(
                  "collation_name",
                  database ->
                      (database.equals(Catalog.DATABASE) ? Collation.DATABASE : Collation.SERVER)
                          .name())
              .number("compatibility_level", database -> 160)
              .number("delayed_durability snapshot_isolation_state state", database -> 0)
              .flag("is_read_only is_read_committed_snapshot_on", database -> false);
      default -> null;
    };
  }

  private <T> View<T> describe(View<T> view, Function<T, SchemaObject> object) {
    Map<String, Integer> schemaIds =
        schemas().collect(Collectors.toMap(Catalog.Schema::name, Catalog.Schema::id));
    return view.text("name", each -> object.apply(each).name().name())
        .number("object_id", each -> object.apply(each).id())
        .number("schema_id", each -> schemaIds.get(object.apply(each).name().schema()))
        .number("parent_object_id", each -> object.apply(each).parent())
        .add(
            "type",
            SqlType.of(Kind.CHAR, 2, 0),
            each -> (object.apply(each).type() + " ").substring(0, 2))
        .text("type_desc", each -> DESCRIPTIONS.get(object.apply(each).type()))
        .flag("is_ms_shipped", each -> false);
  }

  private <T extends Element> View<Part<T>> constraints(Class<T> sort) {
    return describe(
        new View<>(
            () ->
                parts(table -> table.constraints(sort))
                    .filter(part -> !typeOf(part.item()).isEmpty())),
        part -> object(part.table(), part.item()));
  }

  private View<Part<Column>> columns(Predicate<Column> filter) {
    return new View<>(() -> parts(table -> table.columns).filter(part -> filter.test(part.item())))
        .number("object_id", part -> part.table().id)
        .text("name", part -> part.item().name())
        .number("column_id", part -> part.item().id())
        .number("system_type_id user_type_id", part -> part.item().type().kind().id)
        .number("max_length", part -> part.item().type().maxBytes())
        .number("precision", part -> part.item().type().precision())
        .number("scale", part -> part.item().type().scale())
        .text(
            "collation_name",
            part -> part.item().type().isText() ? part.item().type().collation().name() : null)
        .flag("is_nullable", part -> part.item().nullable())
        .flag("is_identity", part -> part.item().identity() != null)
        .flag("is_computed", part -> part.item().formula() != null)
        .number(
            "default_object_id",
            part ->
                part.table()
                    .defaultOf(part.item())
                    .map(found -> object(part.table(), found).id())
                    .orElse(0))
        .number("generated_always_type", part -> 0)
        .number("encryption_type", part -> null)
        .flag("is_rowguidcol is_sparse is_column_set is_hidden is_masked", part -> false);
  }

  private static int indexId(Table table, Element.Key key) {
    return key.equals(HEAP) ? 0 : table.keys.indexOf(key) + (table.isHeap() ? 2 : 1);
  }

  /**
   * One partition for each table's heap or clustered index. As the real view, it counts uncommitted
   * rows too.
   */
  private View<Table> partitions() {
    return new View<>(this::tables)
        .number("object_id", table -> table.id)
        .number("index_id", table -> table.isHeap() ? 0 : 1)
        .number(
            "rows",
            table ->
                (int)
                    StreamSupport.stream(table.rows().spliterator(), false)
                        .filter(row -> !row.ghost)
                        .count());
  }

  private View<Part<Element.Key>> indexes() {
    return new View<>(
            () ->
                parts(
                    table ->
                        table.isHeap()
                            ? Stream.concat(Stream.of(HEAP), table.keys.stream()).toList()
                            : table.keys))
        .number("object_id", part -> part.table().id)
        .text("name", part -> part.item().equals(HEAP) ? null : part.item().name())
        .number("index_id", part -> indexId(part.table(), part.item()))
        .number("type", part -> Math.min(2, indexId(part.table(), part.item())))
        .text(
            "type_desc",
            part ->
                List.of("HEAP", "CLUSTERED", "NONCLUSTERED")
                    .get(Math.min(2, indexId(part.table(), part.item()))))
        .flag("is_unique", part -> part.item().isUnique())
        .flag("is_primary_key", part -> part.item().role() == Element.Role.PRIMARY_KEY)
        .flag("is_unique_constraint", part -> part.item().role() == Element.Role.UNIQUE_CONSTRAINT)
        .flag("ignore_dup_key", part -> part.item().ignoresDuplicates())
        .flag("is_disabled", part -> !part.item().enabled())
        .flag("is_hypothetical", part -> false)
        .flag("has_filter", part -> part.item().filter() != null);
  }

  /** Each column of each index or constraint, as the latter with the column's place in it. */
  <T> Stream<Part<T>> members(Stream<Part<T>> owners, Function<T, List<String>> columns) {
    return owners.flatMap(
        part ->
            numbered(
                part.table(), Collections.nCopies(columns.apply(part.item()).size(), part.item())));
  }

  private View<Part<Element.Key>> indexColumns() {
    Function<Element.Key, List<String>> all =
        key -> Stream.concat(key.columns().stream(), key.included().stream()).toList();
    return new View<>(() -> members(parts(table -> table.keys), all))
        .number("object_id", part -> part.table().id)
        .number("index_id", part -> indexId(part.table(), part.item()))
        .number("index_column_id", Part::ordinal)
        .number(
            "column_id",
            part -> part.table().column(all.apply(part.item()).get(part.ordinal() - 1)).id())
        .number(
            "key_ordinal",
            part -> part.ordinal() > part.item().columns().size() ? 0 : part.ordinal())
        .flag("is_included_column", part -> part.ordinal() > part.item().columns().size());
  }

  private View<Part<Element.ForeignKey>> foreignKeyColumns() {
    return new View<>(
            () ->
                members(
                    parts(table -> table.constraints(Element.ForeignKey.class)),
                    Element.ForeignKey::columns))
        .number("constraint_object_id", part -> object(part.table(), part.item()).id())
        .number("constraint_column_id", Part::ordinal)
        .number("parent_object_id", part -> part.table().id)
        .number(
            "parent_column_id",
            part -> part.table().column(part.item().columns().get(part.ordinal() - 1)).id())
        .number("referenced_object_id", part -> session.table(part.item().parent()).id)
        .number(
            "referenced_column_id",
            part ->
                session
                    .table(part.item().parent())
                    .column(part.item().parentColumns().get(part.ordinal() - 1))
                    .id());
  }
}
