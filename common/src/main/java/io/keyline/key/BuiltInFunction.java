package io.keyline.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyline.setting.Keywords;
import io.keyline.table.ColumnType;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The functions that come with Keyline. Targets hold their results, so none may ever change. */
enum BuiltInFunction {
  /** Each value is a 0 byte for NULL, or a 1 byte, its length and its UTF-16 units, big-endian. */
  KEY_HASH(ColumnType.ascii(64)),
  /** Gluesync's Record ID. Nothing separates the values, so different keys can share an id. */
  RECORD_ID(ColumnType.of(ColumnType.Kind.INT64)),
  /** What SQL Server's HASHBYTES can compute again. */
  SHA256(ColumnType.ascii(64));

  private static final ThreadLocal<MessageDigest> DIGEST =
      ThreadLocal.withInitial(BuiltInFunction::newDigest);

  @SuppressWarnings("ImmutableEnumChecker") // A record of immutable parts.
  private final ColumnType type;

  BuiltInFunction(ColumnType type) {
    this.type = type;
  }

  KeyFunction function() {
    return new KeyFunction() {
      @Override
      public String name() {
        return Keywords.word(BuiltInFunction.this);
      }

      @Override
      public ColumnType resultType() {
        return type;
      }

      @Override
      public Object apply(List<@Nullable String> values) {
        return compute(values);
      }
    };
  }

  private Object compute(List<@Nullable String> values) {
    MessageDigest digest = DIGEST.get();
    return switch (this) {
      case KEY_HASH -> HexFormat.of().formatHex(digest.digest(delimited(values)));
      case RECORD_ID -> ByteBuffer.wrap(digest.digest(joined(values, "", ""))).getLong();
      case SHA256 -> HexFormat.of().formatHex(digest.digest(joined(values, "\u0001", "|")));
    };
  }

  private static byte[] joined(List<@Nullable String> values, String forNull, String terminator) {
    StringBuilder text = new StringBuilder();
    for (String value : values) {
      text.append(value == null ? forNull : value).append(terminator);
    }
    return text.toString().getBytes(UTF_8);
  }

  // Not UTF-8, which would turn every unpaired surrogate into the same question mark.
  static byte[] delimited(List<@Nullable String> values) {
    int size = 0;
    for (String value : values) {
      size += value == null ? 1 : 5 + 2 * value.length();
    }
    ByteBuffer bytes = ByteBuffer.allocate(size);
    for (String value : values) {
      bytes.put((byte) (value == null ? 0 : 1));
      if (value != null) {
        bytes.putInt(value.length());
        for (int i = 0; i < value.length(); i++) {
          bytes.putChar(value.charAt(i));
        }
      }
    }
    return bytes.array();
  }

  static byte[] keyHash(List<@Nullable String> values) {
    return DIGEST.get().digest(delimited(values));
  }

  private static MessageDigest newDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }
}
