package io.keyline.cli.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyline.cli.terminal.CannotRun;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;

/** Reads a small text file in whichever encoding an editor or a shell gave it. */
final class TextFile {
  private static final int MAX_BYTES = 16 << 20;
  private static final Charset WINDOWS = Charset.forName("windows-1252");

  private TextFile() {}

  static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      String text = bytes.length > MAX_BYTES ? "\0" : decode(bytes);
      if (text.indexOf(0) >= 0) {
        throw new CannotRun(file + " is not a text file of settings.");
      }
      return text;
    } catch (NoSuchFileException e) {
      throw new CannotRun(file + " does not exist.", e);
    } catch (AccessDeniedException e) {
      throw new CannotRun(file + " cannot be read: permission denied.", e);
    } catch (IOException e) {
      throw new CannotRun(file + " cannot be read: " + CannotRun.rootMessage(e) + ".", e);
    }
  }

  private static String decode(byte[] bytes) {
    // Old Windows tools end a file with Ctrl-Z.
    return new String(bytes, charset(bytes)).replaceAll("\\A\uFEFF+|\\x1A\\z", "");
  }

  /** A settings file starts with ASCII or a byte-order mark, so its zeros tell the encoding. */
  private static Charset charset(byte[] bytes) {
    String start = HexFormat.of().formatHex(bytes, 0, Math.min(4, bytes.length));
    if (start.matches("fffe0000|..000000")) {
      return Charset.forName("UTF-32LE");
    }
    if (start.matches("0000feff|000000..")) {
      return Charset.forName("UTF-32BE");
    }
    if (start.matches("(fffe|..00).*")) {
      return StandardCharsets.UTF_16LE;
    }
    if (start.matches("(feff|00).*")) {
      return StandardCharsets.UTF_16BE;
    }
    try {
      UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes));
      return UTF_8;
    } catch (CharacterCodingException notUtf8) {
      return WINDOWS;
    }
  }
}
