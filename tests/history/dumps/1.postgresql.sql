SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.adjustments (
    realm text NOT NULL,
    audit_id text NOT NULL,
    "position" integer NOT NULL,
    at timestamp with time zone NOT NULL,
    action text NOT NULL,
    board text NOT NULL,
    match_id text,
    player_id text NOT NULL,
    rating_before double precision,
    rating_after double precision
);
CREATE TABLE public.matches (
    number bigint NOT NULL,
    realm text NOT NULL,
    id text NOT NULL,
    queue text NOT NULL,
    status text NOT NULL,
    reason text,
    board text,
    region text,
    rated boolean NOT NULL,
    private boolean NOT NULL,
    invalidated boolean NOT NULL,
    backfill_of text,
    created_at timestamp with time zone NOT NULL,
    started_at timestamp with time zone,
    ended_at timestamp with time zone NOT NULL,
    version integer NOT NULL,
    document text NOT NULL
);
CREATE SEQUENCE public.matches_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.matches_number_seq OWNED BY public.matches.number;
CREATE TABLE public.matchmaker_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.realms (
    realm text NOT NULL,
    identity text NOT NULL
);
CREATE TABLE public.seats (
    match_number bigint NOT NULL,
    "position" integer NOT NULL,
    realm text NOT NULL,
    ended_at timestamp with time zone NOT NULL,
    player_id text NOT NULL,
    ticket_id text,
    team text NOT NULL,
    role text,
    bot boolean NOT NULL,
    guest boolean NOT NULL,
    backfilled boolean NOT NULL,
    state text NOT NULL,
    rating bigint NOT NULL,
    win_probability double precision NOT NULL,
    rank integer,
    rating_before double precision,
    rating_after double precision,
    xp bigint
);
CREATE TABLE public.timeline (
    match_number bigint NOT NULL,
    "position" integer NOT NULL,
    at timestamp with time zone NOT NULL,
    type text NOT NULL,
    player_id text,
    detail text
);
ALTER TABLE ONLY public.matches ALTER COLUMN number SET DEFAULT nextval('public.matches_number_seq'::regclass);
INSERT INTO public.adjustments VALUES ('default', '1798276777301-0', 0, '2023-11-14 22:13:23+00', 'invalidate', 'elo', '6f709f5ad236c8bf', 'Zoë', 1516, 1500);
INSERT INTO public.adjustments VALUES ('default', '1798276777301-0', 1, '2023-11-14 22:13:23+00', 'invalidate', 'elo', '6f709f5ad236c8bf', 'bob', 1484, 1500);
INSERT INTO public.matches VALUES (2, 'default', 'c57f9fffc6ee0dc8', 'openskill', 'finished', NULL, 'openskill', NULL, true, false, false, NULL, '2023-11-14 22:13:22+00', NULL, '2023-11-14 22:13:22+00', 0, '{"id":"c57f9fffc6ee0dc8","queue":"openskill","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["ySboKAZS77c4xH","wK0WIqjtAZGpJc"],"created_at":1700000002.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"ySboKAZS77c4xH","rating":1500,"mu":25.0,"sigma":8.333333333333334}],"win_probability":0.5,"ordinal":0.0},{"name":"orange","players":[{"id":"bob","ticket_id":"wK0WIqjtAZGpJc","rating":1500,"mu":25.0,"sigma":8.333333333333334}],"win_probability":0.5,"ordinal":0.0}],"rated":true,"board":"openskill","ended_at":1700000002.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1658.1233695884298,"xp":100,"mu":2.6353894931404973,"sigma":-0.2674319197896544},{"player_id":"bob","before":1500.0,"after":1341.8766304115702,"xp":25,"mu":-2.6353894931404973,"sigma":-0.2674319197896544}]}}');
INSERT INTO public.matches VALUES (4, 'default', '99395e701c55499a', 'glicko2', 'finished', NULL, 'glicko2', NULL, true, false, false, NULL, '2023-11-14 22:13:23+00', NULL, '2023-11-14 22:13:23+00', 0, '{"id":"99395e701c55499a","queue":"glicko2","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["gRjaAePVuu4xaQ","xVuZJr2yV6oBbG"],"created_at":1700000003.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"gRjaAePVuu4xaQ","rating":1500,"deviation":350.0}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"bob","ticket_id":"xVuZJr2yV6oBbG","rating":1500,"deviation":350.0}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"glicko2","ended_at":1700000003.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1662.310895033017,"xp":100,"deviation":-59.68103798208239,"volatility":-3.246276514615176e-7},{"player_id":"bob","before":1500.0,"after":1337.689104966983,"xp":25,"deviation":-59.68103798208239,"volatility":-3.246276514615176e-7}]}}');
INSERT INTO public.matches VALUES (1, 'default', '6f709f5ad236c8bf', 'elo', 'finished', NULL, 'elo', NULL, true, false, true, NULL, '2023-11-14 22:13:21+00', NULL, '2023-11-14 22:13:21+00', 1, '{"id":"6f709f5ad236c8bf","queue":"elo","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["MccQx1glxy75LX","JvCIm9aND2hmav"],"created_at":1700000001.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"MccQx1glxy75LX","rating":1500}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"bob","ticket_id":"JvCIm9aND2hmav","rating":1500}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"elo","ended_at":1700000001.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1516.0,"xp":100},{"player_id":"bob","before":1500.0,"after":1484.0,"xp":25}],"invalidated":true},"timeline":[{"at":1700000003.0,"type":"invalidated","detail":{"by":"mod","reason":"win trading"}}]}');
INSERT INTO public.matches VALUES (6, 'default', 'abca32932ced026d', 'teams', 'finished', NULL, 'elo', NULL, true, false, false, NULL, '2023-11-14 22:13:24+00', NULL, '2023-11-14 22:13:24+00', 3, '{"id":"abca32932ced026d","queue":"teams","status":"finished","player_ids":["Zoë","a","b","c","d"],"ticket_ids":["W6ivlkHcYZEP0R","zTxUx8yP987Pj0","g7gzOr5YTrDKk4","qBpnJfyAwj7W5u","xTmf1zFCpFDL5d"],"created_at":1700000004.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"W6ivlkHcYZEP0R","rating":1500},{"id":"c","ticket_id":"qBpnJfyAwj7W5u","rating":1500}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"a","ticket_id":"zTxUx8yP987Pj0","rating":1500,"state":"left"},{"id":"b","ticket_id":"g7gzOr5YTrDKk4","rating":1500},{"id":"d","ticket_id":"xTmf1zFCpFDL5d","rating":1500,"backfilled":true}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"elo","ended_at":1700000004.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1516.0,"xp":100},{"player_id":"c","before":1500.0,"after":1516.0,"xp":100},{"player_id":"a","before":1500.0,"after":1484.0},{"player_id":"b","before":1500.0,"after":1484.0,"xp":25},{"player_id":"d","before":1500.0,"after":1500.0,"xp":25}]},"timeline":[{"at":1700000004.0,"type":"player_left","player_id":"a","detail":{"reason":"left"}},{"at":1700000004.0,"type":"backfilled","detail":{"backfill":"fe887510746120b2","player_ids":["d"]}},{"at":1700000004.0,"type":"flagged","player_id":"Zoë","detail":{"kind":"speed","evidence":{"limit":1.5}}}]}');
INSERT INTO public.matches VALUES (7, 'default', 'fe887510746120b2', 'teams', 'finished', 'parent_ended', 'elo', NULL, false, false, false, 'abca32932ced026d', '2023-11-14 22:13:24+00', NULL, '2023-11-14 22:13:24+00', 0, '{"id":"fe887510746120b2","queue":"teams","status":"finished","player_ids":["d"],"ticket_ids":["xTmf1zFCpFDL5d"],"created_at":1700000004.0,"backfill_of":"abca32932ced026d","teams":[{"name":"orange","players":[{"id":"d","ticket_id":"xTmf1zFCpFDL5d","rating":1500,"backfilled":true}],"win_probability":1.0,"ordinal":1500.0}],"rated":false,"board":"elo","ended_at":1700000004.0,"reason":"parent_ended"}');
INSERT INTO public.matchmaker_version VALUES ('1');
INSERT INTO public.realms VALUES ('default', 'ebXXBJM96Ku5hx');
INSERT INTO public.seats VALUES (2, 0, 'default', '2023-11-14 22:13:22+00', 'Zoë', 'ySboKAZS77c4xH', 'blue', NULL, false, false, false, 'present', 1500, 0.5, 1, 1500, 1658.1233695884298, 100);
INSERT INTO public.seats VALUES (2, 1, 'default', '2023-11-14 22:13:22+00', 'bob', 'wK0WIqjtAZGpJc', 'orange', NULL, false, false, false, 'present', 1500, 0.5, 2, 1500, 1341.8766304115702, 25);
INSERT INTO public.seats VALUES (4, 0, 'default', '2023-11-14 22:13:23+00', 'Zoë', 'gRjaAePVuu4xaQ', 'blue', NULL, false, false, false, 'present', 1500, 0.5, 1, 1500, 1662.310895033017, 100);
INSERT INTO public.seats VALUES (4, 1, 'default', '2023-11-14 22:13:23+00', 'bob', 'xVuZJr2yV6oBbG', 'orange', NULL, false, false, false, 'present', 1500, 0.5, 2, 1500, 1337.689104966983, 25);
INSERT INTO public.seats VALUES (1, 0, 'default', '2023-11-14 22:13:21+00', 'Zoë', 'MccQx1glxy75LX', 'blue', NULL, false, false, false, 'present', 1500, 0.5, 1, 1500, 1516, 100);
INSERT INTO public.seats VALUES (1, 1, 'default', '2023-11-14 22:13:21+00', 'bob', 'JvCIm9aND2hmav', 'orange', NULL, false, false, false, 'present', 1500, 0.5, 2, 1500, 1484, 25);
INSERT INTO public.seats VALUES (6, 0, 'default', '2023-11-14 22:13:24+00', 'Zoë', 'W6ivlkHcYZEP0R', 'blue', NULL, false, false, false, 'present', 1500, 0.5, 1, 1500, 1516, 100);
INSERT INTO public.seats VALUES (6, 1, 'default', '2023-11-14 22:13:24+00', 'c', 'qBpnJfyAwj7W5u', 'blue', NULL, false, false, false, 'present', 1500, 0.5, 1, 1500, 1516, 100);
INSERT INTO public.seats VALUES (6, 2, 'default', '2023-11-14 22:13:24+00', 'a', 'zTxUx8yP987Pj0', 'orange', NULL, false, false, false, 'left', 1500, 0.5, 2, 1500, 1484, 0);
INSERT INTO public.seats VALUES (6, 3, 'default', '2023-11-14 22:13:24+00', 'b', 'g7gzOr5YTrDKk4', 'orange', NULL, false, false, false, 'present', 1500, 0.5, 2, 1500, 1484, 25);
INSERT INTO public.seats VALUES (6, 4, 'default', '2023-11-14 22:13:24+00', 'd', 'xTmf1zFCpFDL5d', 'orange', NULL, false, false, true, 'present', 1500, 0.5, 2, 1500, 1500, 25);
INSERT INTO public.seats VALUES (7, 0, 'default', '2023-11-14 22:13:24+00', 'd', 'xTmf1zFCpFDL5d', 'orange', NULL, false, false, true, 'present', 1500, 1, NULL, NULL, NULL, NULL);
INSERT INTO public.timeline VALUES (1, 0, '2023-11-14 22:13:23+00', 'invalidated', NULL, '{"by":"mod","reason":"win trading"}');
INSERT INTO public.timeline VALUES (6, 0, '2023-11-14 22:13:24+00', 'player_left', 'a', '{"reason":"left"}');
INSERT INTO public.timeline VALUES (6, 1, '2023-11-14 22:13:24+00', 'backfilled', NULL, '{"backfill":"fe887510746120b2","player_ids":["d"]}');
INSERT INTO public.timeline VALUES (6, 2, '2023-11-14 22:13:24+00', 'flagged', 'Zoë', '{"kind":"speed","evidence":{"limit":1.5}}');
SELECT pg_catalog.setval('public.matches_number_seq', 7, true);
ALTER TABLE ONLY public.adjustments
    ADD CONSTRAINT adjustments_pkey PRIMARY KEY (realm, audit_id, "position");
ALTER TABLE ONLY public.matches
    ADD CONSTRAINT matches_by_id UNIQUE (realm, id, created_at);
ALTER TABLE ONLY public.matches
    ADD CONSTRAINT matches_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.matchmaker_version
    ADD CONSTRAINT matchmaker_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.realms
    ADD CONSTRAINT realms_pkey PRIMARY KEY (realm);
ALTER TABLE ONLY public.seats
    ADD CONSTRAINT seats_pkey PRIMARY KEY (match_number, "position");
ALTER TABLE ONLY public.timeline
    ADD CONSTRAINT timeline_pkey PRIMARY KEY (match_number, "position");
CREATE INDEX adjustments_by_player ON public.adjustments USING btree (player_id, realm, at);
CREATE INDEX adjustments_by_time ON public.adjustments USING btree (realm, at);
CREATE INDEX matches_by_end ON public.matches USING btree (realm, ended_at);
CREATE INDEX seats_by_player ON public.seats USING btree (player_id, realm, ended_at, match_number);
