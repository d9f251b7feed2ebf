package io.keyline.db2i.catalog;

import static java.util.Objects.requireNonNull;

import io.keyline.db2i.catalog.CatalogQueries.FileRow;
import io.keyline.db2i.catalog.CatalogQueries.JournalRow;
import io.keyline.db2i.catalog.CatalogQueries.JournalingRow;
import io.keyline.db2i.host.Host;
import io.keyline.db2i.host.HostSettings;
import io.keyline.db2i.host.ObjectName;
import io.keyline.db2i.host.Sql;
import io.keyline.db2i.image.CodePage;
import io.keyline.setting.Nearest;
import io.keyline.source.Catalog;
import io.keyline.table.NameReader;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import io.keyline.table.TablePattern;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds and describes files. */
public final class FileCatalog implements Catalog {
  private final Host host;
  private final CatalogQueries queries;
  private final FileSettings settings;
  private final Function<ObjectName, List<Problem>> tryReading;

  private record Verdict(List<Problem> problems, List<String> warnings) {}

  /**
   * Makes a catalog.
   *
   * @param tryReading says what keeps this user from reading a journal
   */
  public FileCatalog(
      Host host, FileSettings settings, Function<ObjectName, List<Problem>> tryReading) {
    this.host = host;
    this.settings = settings;
    this.tryReading = tryReading;
    queries = new CatalogQueries(host.sql());
  }

  @Override
  public List<Problem> checkSetup() {
    now();
    host.programs().names();
    return settings.journal().map(journal -> judge(journal).problems()).orElse(List.of());
  }

  @Override
  public Instant now() {
    return host.clock().now();
  }

  @Override
  public Matches match(List<TablePattern> wildcards) {
    List<TableId> tables = new ArrayList<>();
    Map<TableId, String> passedOver = new TreeMap<>();
    for (String schema : schemas(wildcards)) {
      List<FileRow> files =
          queries.files(schema).stream()
              .filter(file -> wildcards.stream().anyMatch(w -> w.matches(named(schema, file))))
              .toList();
      if (files.isEmpty()) {
        continue;
      }
      Map<String, JournalingRow> journaled = queries.journaling(files.get(0).object().library());
      Map<String, List<CatalogQueries.MemberRow>> members =
          queries.members(
              files.get(0).id().schema(),
              names(files.stream().filter(file -> journaled.containsKey(file.object().name()))));
      for (FileRow file : files) {
        String reason = whyNot(file, journaled.get(file.object().name()), members);
        if (reason.isEmpty()) {
          tables.add(named(schema, file));
        } else {
          passedOver.put(named(schema, file), reason);
        }
      }
    }
    Collections.sort(tables);
    return new Matches(tables, passedOver);
  }

  /** Those that are gone, have lost their member or are not journaled where they were. */
  public static List<PhysicalFile> noLongerJournaled(Sql sql, List<PhysicalFile> files) {
    CatalogQueries queries = new CatalogQueries(sql);
    List<PhysicalFile> lost = new ArrayList<>();
    for (List<PhysicalFile> some :
        files.stream().collect(Collectors.groupingBy(f -> f.member().file().library())).values()) {
      Member first = some.get(0).member();
      var journaled = queries.journaling(first.file().library());
      var members =
          queries.members(
              first.table().schema(),
              some.stream().map(file -> file.member().table().name()).distinct().toList());
      for (PhysicalFile file : some) {
        Member member = file.member();
        JournalingRow journaling = journaled.get(member.file().name());
        if (journaling == null
            || !journaling.journal().equals(file.journal())
            || members.getOrDefault(member.table().name(), List.of()).stream()
                .noneMatch(row -> row.name().equals(member.name()))) {
          lost.add(file);
        }
      }
    }
    return lost;
  }

  private static TableId named(String schema, FileRow file) {
    return new TableId(schema, file.id().name());
  }

  private static List<String> names(Stream<FileRow> files) {
    return files.map(file -> file.id().name()).distinct().toList();
  }

  private Set<String> schemas(List<TablePattern> wildcards) {
    Set<String> schemas = new TreeSet<>();
    wildcards.forEach(wildcard -> wildcard.exactSchema().ifPresent(schemas::add));
    if (wildcards.stream().anyMatch(wildcard -> wildcard.exactSchema().isEmpty())) {
      NameReader.Name any = new NameReader.Name("*", false);
      for (String schema : queries.schemas()) {
        TableId inSchema = new TableId(schema, "");
        if (wildcards.stream().anyMatch(w -> new TablePattern(w.schema(), any).matches(inSchema))) {
          schemas.add(schema);
        }
      }
    }
    return schemas;
  }

  private String whyNot(
      FileRow file,
      @Nullable JournalingRow journaling,
      Map<String, List<CatalogQueries.MemberRow>> members) {
    if (file.isAlias()) {
      return "an alias, which has to be named";
    }
    if (!file.isPhysical() || file.holdsSource()) {
      return "not a physical data file";
    }
    if (journaling == null) {
      return "not journaled";
    }
    if (!journaling.journal().equals(settings.journal().orElse(journaling.journal()))) {
      return "journaled to " + journaling.journal();
    }
    return members.containsKey(file.id().name()) ? "" : "it has no member";
  }

  @Override
  public List<Entry> describe(Collection<TableId> tables) {
    host.sql().forgetStatements();
    Map<String, List<FileRow>> schemas = new HashMap<>();
    Map<TableId, Entry> entries = new HashMap<>();
    Map<TableId, FileRow> named = new HashMap<>();
    Map<TableId, FileRow> physical = new HashMap<>();
    for (TableId id : tables) {
      Optional<FileRow> found = find(id, schemas);
      Optional<FileRow> base =
          found.flatMap(file -> file.isAlias() ? find(file.base(), schemas) : Optional.of(file));
      if (found.isPresent() && base.isPresent() && base.get().isPhysical()) {
        named.put(id, found.get());
        physical.put(id, base.get());
      } else {
        Problem problem = found.isEmpty() ? missing(id, schemas) : notPhysical(id);
        entries.put(id, new Unusable(id, List.of(problem)));
      }
    }
    Map<FileRow, FileFacts> facts = new HashMap<>();
    Map<ObjectName, Verdict> journals = new HashMap<>();
    physical.values().stream()
        .distinct()
        .collect(Collectors.groupingBy(file -> file.id().schema()))
        .forEach((schema, files) -> gather(schema, files, journals, facts));
    named.forEach(
        (id, file) ->
            entries.put(
                id,
                requireNonNull(facts.get(physical.get(id)))
                    .describe(id, file, settings, host.user())));
    return tables.stream().map(entries::get).toList();
  }

  private Optional<FileRow> find(TableId id, Map<String, List<FileRow>> schemas) {
    return schemas.computeIfAbsent(id.schema(), queries::files).stream()
        .filter(file -> file.isCalled(id.name()))
        .min(Comparator.comparing(file -> !file.id().name().equals(id.name())));
  }

  private Problem missing(TableId id, Map<String, List<FileRow>> schemas) {
    List<String> known = names(schemas.getOrDefault(id.schema(), List.of()).stream());
    return new Problem(
        "tables",
        id + " does not exist, or " + host.user() + " may not see it.",
        "Correct the setting tables." + Nearest.suggest(id.name(), known));
  }

  private static Problem notPhysical(TableId id) {
    return new Problem(
        "tables",
        id + " is not a physical file, or an alias of one.",
        "Name the physical file that holds its rows; DSPFD shows it.");
  }

  private void gather(
      String schema,
      List<FileRow> files,
      Map<ObjectName, Verdict> journals,
      Map<FileRow, FileFacts> facts) {
    List<String> names = names(files.stream());
    var readable = queries.readable(schema, names);
    var columns = queries.columns(schema, names);
    var members = queries.members(schema, names);
    var constraints = queries.constraints(schema, names);
    var indexes = queries.indexes(schema, names);
    var journaled = queries.journaling(files.get(0).object().library());
    var storedNames =
        queries.storedNames(schema, names(files.stream().filter(FileCatalog::varies)));
    for (FileRow file : files) {
      String name = file.id().name();
      JournalingRow journaling = journaled.get(file.object().name());
      Verdict verdict =
          journaling == null
              ? new Verdict(List.of(), List.of())
              : journals.computeIfAbsent(journaling.journal(), this::judge);
      List<Problem> problems = new ArrayList<>(verdict.problems());
      if (!storedNames.getOrDefault(name, List.of()).stream().allMatch(inHex(file)::equals)) {
        problems.add(otherCodePage(file));
      }
      facts.put(
          file,
          new FileFacts(
              file,
              readable.getOrDefault(name, List.of()).contains(true),
              columns.getOrDefault(name, List.of()),
              members.getOrDefault(name, List.of()),
              constraints.getOrDefault(name, List.of()),
              indexes.getOrDefault(name, List.of()),
              journaling,
              problems,
              verdict.warnings()));
    }
  }

  /** Whether its name has a character, such as {@code $ # @}, whose byte depends on the CCSID. */
  private static boolean varies(FileRow file) {
    return !file.object().toString().matches("[A-Z0-9_./]+");
  }

  /** The bytes by which its entries would be recognized. */
  private String inHex(FileRow file) {
    CodePage names = host.programs().names();
    HexFormat hex = HexFormat.of().withUpperCase();
    return hex.formatHex(names.encode(file.object().name(), 10))
        + hex.formatHex(names.encode(file.object().library(), 10));
  }

  private Problem otherCodePage(FileRow file) {
    return new Problem(
        HostSettings.USER,
        "The name %s has other bytes in the CCSID of %s than on the system, so its journal entries would not be recognized."
            .formatted(file.object(), host.user()),
        "Run CHGUSRPRF USRPRF(%s) CCSID(n), with the CCSID that DSPFFD FILE(QSYS/QADBXREF) shows for DBXFIL."
            .formatted(host.user()));
  }

  private Verdict judge(ObjectName journal) {
    JournalRow row = queries.journal(journal).orElse(null);
    List<Problem> problems = new ArrayList<>();
    BiConsumer<String, String> add =
        (cause, cure) ->
            problems.add(new Problem(FileSettings.JOURNAL, "Journal " + journal + cause, cure));
    if (row == null) {
      add.accept(
          " does not exist, or " + host.user() + " may not see it.",
          "Correct its name, or run GRTOBJAUT OBJ(%s) OBJTYPE(*JRN) USER(%s) AUT(*OBJOPR *READ *EXECUTE *OBJEXIST)."
              .formatted(journal, host.user()));
    } else if (row.remote()) {
      add.accept(
          " is a remote journal, which Keyline cannot read.",
          "Connect to the system that holds the files, and read its local journal.");
    } else {
      if (!row.state().endsWith("*ACTIVE")) {
        add.accept(
            " is in state " + row.state() + ", so it records no changes.",
            "Run CHGJRN JRN(" + journal + ") JRNSTATE(*ACTIVE).");
      }
      if (!Set.of("", "NO", "*NO", "*NONE").contains(row.minimized())) {
        add.accept(
            " minimizes its entries, so an update lacks the unchanged columns.",
            "Run CHGJRN JRN(" + journal + ") JRNRCV(*GEN) MINENTDTA(*NONE).");
      }
      problems.addAll(tryReading.apply(journal));
    }
    return new Verdict(
        problems,
        row != null && row.deletesReceivers()
            ? List.of(
                "Journal %s deletes each receiver once it is detached, read or not, and then its tables need a new copy. Run CHGJRN JRN(%s) DLTRCV(*NO)."
                    .formatted(journal, journal))
            : List.of());
  }
}
