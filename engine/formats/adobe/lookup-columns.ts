const supported = (kind: string, formats: string) => formats.split(/,\s+/).map((format) => `${format} ${kind} Support`);

const mobileAttributes = [
  ...['id', 'Manufacturer', 'Device', 'Device Type', 'Operating System', 'Diagonal Screen Size'],
  ...['Screen Height', 'Screen Width', 'Cookie Support', 'Color Depth'],
  ...supported('Audio', 'MP3, AAC, AMR, Midi Monophonic, Midi Polyphonic, QCELP'),
  ...supported('Image', 'GIF87, GIF89a, PNG, JPG'),
  ...supported(
    'Video',
    `3GPP, MPEG4, 3GPP2, WMV, MPEG4 Part 2, Stream MP4 AAC LC, Stream 3GP H264 Level 10b, Stream 3GP AAC LC, 3GP AAC LC,
    Stream MP4 H264 Level 11, Stream MP4 H264 Level 13, Stream 3GP H264 Level 12, Stream 3GP H264 Level 11,
    Stream 3GP H264 Level 10, Stream 3GP H264 Level 13, 3GP AMR NB, 3GP AMR WB, MP4 H264 Level 11, 3GP H263,
    MP4 H264 Level 13, Stream 3GP H263, Stream 3GP AMR WB, 3GP H264 Level 10b, MP4 ACC LC, Stream 3GP AMR NB,
    3GP H264 Level 10, 3GP H264 Level 13, 3GP H264 Level 11, 3GP H264 Level 12, Stream HTTP Live Streaming`,
  ),
];

/** A lookup table has no header: Adobe publishes its columns, which do not change. */
export const lookupColumns = (table: string): string[] =>
  table === 'mobile_attributes'
    ? mobileAttributes
    : table === 'referrer_type'
      ? ['id', 'name', 'type']
      : ['id', 'name'];
