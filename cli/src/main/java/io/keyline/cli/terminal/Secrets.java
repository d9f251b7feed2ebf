package io.keyline.cli.terminal;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** The secrets that a command has met, so that a library's message cannot show them. */
public final class Secrets {
  private static final String MASK = "[hidden]";
  private static final Pattern SECRET_NAME =
      Pattern.compile("(?i).*(password|pwd|secret|token|jaas\\.config|user\\.info|keystore\\.key)");
  private static final List<Pattern> INSIDE_VALUES =
      List.of(
          Pattern.compile("(?i)(?:password|pwd|secret)\\s*=\\s*\"([^\"]+)\""),
          Pattern.compile("(?i)(?:password|pwd|secret)\\s*=\\s*\\{([^}]+)}"),
          Pattern.compile("(?i)(?:password|pwd|secret)\\s*=\\s*([^;&\"{\\s]+)"),
          Pattern.compile("://[^/:@;]+:([^/]+)@"),
          Pattern.compile("jdbc:oracle:\\w+:[^/@]+/([^@]+)@"));

  private final Set<String> known = ConcurrentHashMap.newKeySet();

  /** Remembers whatever part of a setting is secret. */
  public void notice(String name, String value) {
    if (SECRET_NAME.matcher(name).matches() && !value.isBlank()) {
      known.add(value.strip());
    }
    for (Pattern pattern : INSIDE_VALUES) {
      pattern.matcher(value).results().forEach(match -> known.add(match.group(1)));
    }
  }

  public String hideIn(String message) {
    String hidden = message;
    for (String secret :
        known.stream().sorted(Comparator.comparingInt(String::length).reversed()).toList()) {
      // Masking a short secret inside longer words would spell it out.
      String edge = secret.length() < 8 ? "[\\p{L}\\d]" : "(?!)";
      hidden =
          hidden.replaceAll("(?<!" + edge + ")" + Pattern.quote(secret) + "(?!" + edge + ")", MASK);
    }
    return hidden;
  }
}
