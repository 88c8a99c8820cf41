message: Close the reader
bugs: []
before:
  src/Header.java: |
    import java.io.BufferedReader;
    import java.io.IOException;
    import java.nio.file.Files;
    import java.nio.file.Path;

    public class Header {
        public static String firstLine(Path file) throws IOException {
            BufferedReader reader = Files.newBufferedReader(file);
            return reader.readLine();
        }
    }
after:
  src/Header.java: |
    import java.io.BufferedReader;
    import java.io.IOException;
    import java.nio.file.Files;
    import java.nio.file.Path;

    public class Header {
        public static String firstLine(Path file) throws IOException {
            try (BufferedReader reader = Files.newBufferedReader(file)) {
                return reader.readLine();
            }
        }
    }
