package io.keyline.db2i.journal;

import io.keyline.db2i.host.HostSettings;
import io.keyline.db2i.host.ObjectName;
import io.keyline.db2i.host.Programs;
import io.keyline.db2i.image.Bytes;
import io.keyline.db2i.image.CodePage;
import io.keyline.source.SourceException;
import io.keyline.table.Problem;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The journal procedures, for one journal and in one job. */
final class JournalApi {
  private static final Set<String> NOT_FOUND = Set.of("CPF9801", "CPF9810");
  private static final Set<String> NOT_AUTHORIZED = Set.of("CPF9802", "CPF9820", "CPF9822");
  private static final int INFORMATION_BYTES = 4096;

  private final Programs job;
  private final ObjectName journal;
  private final String user;

  record Attributes(@Nullable ObjectName attached, boolean caches) {}

  JournalApi(Programs job, ObjectName journal, String user) {
    this.job = job;
    this.journal = journal;
    this.user = user;
  }

  ObjectName journal() {
    return journal;
  }

  CodePage names() {
    return job.names();
  }

  Attributes attributes() {
    try {
      byte[] answer =
          job.call(
              "QjoRetrieveJournalInformation",
              INFORMATION_BYTES,
              Bytes.of(INFORMATION_BYTES / 4096),
              qualified(journal),
              names().encode("RJRN0200"),
              Bytes.of(0));
      return new Attributes(nameAt(answer, 200), text(answer, 195, 1).equals("1"));
    } catch (Programs.MessageException e) {
      throw failure(e);
    }
  }

  /** Empty if it has been deleted. */
  Optional<Receiver> receiver(ObjectName name) {
    byte[] answer;
    try {
      answer =
          job.call(
              "QjoRtvJrnReceiverInformation",
              512,
              Bytes.of(512),
              qualified(name),
              names().encode("RRCV0100"));
    } catch (Programs.MessageException e) {
      if (NOT_FOUND.contains(e.id())) {
        return Optional.empty();
      }
      throw failure(e, name, "OBJTYPE(*JRNRCV) USER(" + user + ") AUT(*USE)");
    }
    return Optional.of(
        new Receiver(
            name,
            text(answer, 95, 13),
            names().decode(answer, 88, 1).charAt(0),
            sequenceAt(answer, 412, name),
            sequenceAt(answer, 432, name),
            !text(answer, 184, 1).equals("0"),
            nameAt(answer, 292),
            nameAt(answer, 332)));
  }

  private long sequenceAt(byte[] answer, int at, ObjectName receiver) {
    long sequence = Bytes.digits(answer, at, 20);
    if (sequence < 0) {
      throw SourceException.fatal(
          new Problem(
              "journal",
              "Receiver " + receiver + " has the sequence number '" + text(answer, at, 20) + "'.",
              "Keyline counts up to 2^63. Run CHGJRN JRN("
                  + journal
                  + ") JRNRCV(*GEN) SEQOPT(*RESET)."),
          null);
    }
    return sequence;
  }

  /** Throws {@link Programs.MessageException}, and then no entry counts. */
  Page entries(Selection selection, int bufferBytes) {
    Page page;
    try {
      page =
          Page.parse(
              job.call(
                  "QjoRetrieveJournalEntries",
                  bufferBytes,
                  Bytes.of(bufferBytes),
                  qualified(journal),
                  names().encode("RJNE0200"),
                  selection.bytes()));
    } catch (Programs.MessageException e) {
      if (e.id().equals("CPF7062")) {
        return Page.EMPTY;
      }
      throw e;
    }
    Entry entry = new Entry();
    for (int i = 0; i < page.size(); i++) {
      if (page.show(i, entry).pointerHandle() != 0) {
        job.call("QjoDeletePointerHandle", 0, Bytes.of(entry.pointerHandle()));
      }
    }
    return page;
  }

  static boolean isAboutAuthority(Programs.MessageException message) {
    return NOT_AUTHORIZED.contains(message.id());
  }

  SourceException failure(Programs.MessageException message) {
    return failure(
        message, journal, "OBJTYPE(*JRN) USER(" + user + ") AUT(*OBJOPR *READ *EXECUTE *OBJEXIST)");
  }

  private SourceException failure(
      Programs.MessageException message, ObjectName object, String grant) {
    String cause = "Journal " + journal + " cannot be read: " + message.getMessage() + ".";
    if (isAboutAuthority(message)) {
      return SourceException.fatal(
          new Problem(
              HostSettings.USER,
              cause,
              "Run GRTOBJAUT OBJ(%s) %s. %s also needs *USE on the receivers and files, and *EXECUTE on their libraries."
                  .formatted(object, grant, user)),
          message);
    }
    return SourceException.retriable(
        new Problem("journal", cause, "If this lasts, see WRKJRNA JRN(" + journal + ")."), message);
  }

  private byte[] qualified(ObjectName object) {
    return ByteBuffer.allocate(20)
        .put(names().encode(object.name(), 10))
        .put(names().encode(object.library(), 10))
        .array();
  }

  private @Nullable ObjectName nameAt(byte[] answer, int at) {
    String name = text(answer, at, 10);
    return name.isEmpty() ? null : new ObjectName(text(answer, at + 10, 10), name);
  }

  private String text(byte[] answer, int at, int length) {
    return names().decode(answer, at, length).trim();
  }
}
