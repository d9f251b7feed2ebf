package io.keyline.oracle;

import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A short stand-in for a list that is too long for an offset. It has to stay as it is. */
final class Digest {
  private Digest() {}

  static String of(Stream<?> items) {
    String joined = items.map(Object::toString).collect(Collectors.joining("\0"));
    UUID hash = UUID.nameUUIDFromBytes(joined.getBytes(StandardCharsets.UTF_8));
    return Long.toHexString(hash.getLeastSignificantBits());
  }
}
