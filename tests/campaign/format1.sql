-- A store of format 1, with a finding and a failure that awaits its reduction.
CREATE TABLE nights (
  number INTEGER PRIMARY KEY, seed INTEGER, target TEXT, version TEXT, build TEXT, setup TEXT,
  started TEXT DEFAULT CURRENT_TIMESTAMP, seconds REAL DEFAULT 0, finished INTEGER DEFAULT 0);
CREATE TABLE programs (
  night INTEGER, position INTEGER, verdict TEXT, hash INTEGER,
  PRIMARY KEY (night, position)) WITHOUT ROWID;
CREATE TABLE counts (
  night INTEGER, topic TEXT, name TEXT, amount INTEGER,
  PRIMARY KEY (night, topic, name)) WITHOUT ROWID;
CREATE TABLE samples (
  id INTEGER PRIMARY KEY, night INTEGER, found_after REAL, hits INTEGER DEFAULT 0,
  quota INTEGER, pending INTEGER DEFAULT 1, finding TEXT,
  signature, verdict, blame, report, program, statements, reduced, queries, reduce_seconds);
CREATE TABLE sightings (sample INTEGER, position INTEGER, program TEXT);
CREATE TABLE findings (id TEXT PRIMARY KEY, target TEXT, original TEXT,
  signature, verdict, blame, report, program, statements, reduced, queries, reduce_seconds);
CREATE TABLE states (
  finding TEXT, night INTEGER, state TEXT, PRIMARY KEY (finding, night)) WITHOUT ROWID;
PRAGMA user_version = 1;

INSERT INTO nights VALUES (1, 5, 'scripted', '1', 'older', 'sim', '2026-01-01 00:00:00', 9.5, 1);
INSERT INTO programs VALUES (1, 0, 'mismatch', 11), (1, 1, 'race', 12);
INSERT INTO counts VALUES (1, 'verdicts', 'mismatch', 7), (1, 'verdicts', 'race', 1);
INSERT INTO findings VALUES ('377901c1', 'scripted', 'the original', 'a', 'mismatch', 'a', 'mismatch',
  'kernel found(o: out i32[2, 3]) grid(1) threads(2) { o[thread, 1] = 1; }', 1, 1, 40, 0.5);
INSERT INTO states VALUES ('377901c1', 1, 'new');
INSERT INTO samples VALUES
  (1, 1, 0.25, 7, 32, 0, '377901c1', 'a', 'mismatch', 'a', 'mismatch', 'the original', 9, 0, 0, 0),
  (2, 1, 9.25, 1, 32, 1, NULL, 'b', 'race', 'b', 'race',
   'kernel waiting(o: out i32[1]) grid(1) threads(1) { o[0] = 1; }', 1, 0, 0, 0);
INSERT INTO sightings VALUES
  (1, 0, 'the original'), (2, 1, 'kernel waiting(o: out i32[1]) grid(1) threads(1) { o[0] = 1; }');
