// scan_table FILE
//
// Reads every column of every stint in a fleet database, does nothing with them, and prints the
// count of rows. It is what SQLite alone takes.

#include <stdio.h>

#include <sqlite3.h>

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("usage: scan_table FILE\n", stderr);
    return 2;
  }
  sqlite3* db = NULL;
  sqlite3_stmt* select = NULL;
  int code = sqlite3_open_v2(argv[1], &db, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
  if (code == SQLITE_OK) code = sqlite3_prepare_v2(db, "SELECT * FROM stints", -1, &select, NULL);
  long rows = 0;
  if (code == SQLITE_OK) {
    while ((code = sqlite3_step(select)) == SQLITE_ROW) ++rows;
  }
  if (code == SQLITE_DONE) {
    printf("%ld\n", rows);
  } else {
    fprintf(stderr, "scan_table: %s\n", sqlite3_errmsg(db));
  }
  sqlite3_finalize(select);
  sqlite3_close(db);
  return code == SQLITE_DONE ? 0 : 1;
}
