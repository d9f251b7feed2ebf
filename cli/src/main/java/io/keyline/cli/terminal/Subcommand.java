package io.keyline.cli.terminal;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** What every command has: its terminal, {@code --json}, {@code --help} and the exit codes. */
@Command(
    sortOptions = false,
    sortSynopsis = false,
    usageHelpWidth = 100,
    descriptionHeading = "%n",
    parameterListHeading = "%n",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {"0:Fine.", "1:Findings.", "2:Could not run."})
public abstract class Subcommand implements Callable<Integer> {
  public static final int FINE = 0;
  public static final int FINDINGS = 1;
  public static final int COULD_NOT_RUN = 2;

  protected final Terminal terminal;

  @Option(names = "--json", order = 98, description = "Print JSON instead of text.")
  protected boolean json;

  @Option(
      names = {"-h", "--help"},
      order = 99,
      usageHelp = true,
      description = "Show this help.")
  protected boolean help;

  protected Subcommand(Terminal terminal) {
    this.terminal = terminal;
  }

  protected static void requireAtLeast(long least, String option, long value) {
    if (value < least) {
      throw new CannotRun(option + " must be " + least + " or more, not " + value + ".");
    }
  }
}
