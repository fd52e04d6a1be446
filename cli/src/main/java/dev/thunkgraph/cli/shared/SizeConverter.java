package dev.thunkgraph.cli.shared;

import dev.thunkgraph.commands.files.ByteSizes;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Parses the size in an option, such as {@code 10G}. */
public final class SizeConverter implements ITypeConverter<Long> {

  @Override
  public Long convert(String text) {
    return ByteSizes.parse(text)
        .orElseThrow(
            () ->
                new TypeConversionException(
                    "'" + Text.clean(text) + "' is no size: write one as 500M, 1.5G or 2000000"));
  }
}
