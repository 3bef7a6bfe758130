//! Finished pictures.

use std::fmt;

use crate::ObjectId;

/// A width and a height in pixels, each from 1 to [`Size::LONGEST_SIDE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    width: u32,
    height: u32,
}

/// A side of no pixels, or too many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("each side of a picture needs at least 1 pixel, and has a limit of {}", Size::LONGEST_SIDE)]
#[non_exhaustive]
pub struct SizeError;

impl Size {
    /// The most pixels on a side.
    pub const LONGEST_SIDE: u32 = 16_384;

    /// Checks the two sides.
    pub fn new(width: u32, height: u32) -> Result<Self, SizeError> {
        let is_allowed = |side| (1..=Self::LONGEST_SIDE).contains(&side);
        if is_allowed(width) && is_allowed(height) { Ok(Self { width, height }) } else { Err(SizeError) }
    }

    /// The nearest size that is allowed.
    pub fn clamped(width: u32, height: u32) -> Self {
        Self { width: width.clamp(1, Self::LONGEST_SIDE), height: height.clamp(1, Self::LONGEST_SIDE) }
    }

    /// Pixels across.
    pub fn width(self) -> u32 {
        self.width
    }

    /// Pixels down.
    pub fn height(self) -> u32 {
        self.height
    }

    /// Pixels in all.
    pub fn area(self) -> usize {
        self.width as usize * self.height as usize
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)
    }
}

/// Pixels of 8-bit sRGB and alpha, row by row from the top left.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    size: Size,
    pixels: Vec<[u8; 4]>,
}

impl Image {
    /// Copies a `picture` onto it, from a column and a row. What would lie outside is left out.
    pub fn paste(&mut self, picture: &Self, [left, top]: [u32; 2]) {
        let [width, own_width] = [picture, self].map(|image| image.size().width() as usize);
        let lines = self.pixels_mut().chunks_mut(own_width).skip(top as usize);
        for (line, pixels) in lines.zip(picture.pixels().chunks(width)) {
            line.iter_mut().skip(left as usize).zip(pixels).for_each(|(own, pixel)| *own = *pixel);
        }
    }

    /// A transparent image.
    pub fn new(size: Size) -> Self {
        Self { size, pixels: vec![[0; 4]; size.area()] }
    }

    /// Its size.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Every pixel.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// Every pixel, to change.
    pub fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        &mut self.pixels
    }

    /// One pixel. Panics if it is outside the image.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        let width = self.size.width as usize;
        self.pixels[y as usize * width..][..width][x as usize]
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Image({})", self.size)
    }
}

/// What each pixel of an image shows, for picking.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectMap {
    size: Size,
    objects: Vec<Option<ObjectId>>,
}

impl ObjectMap {
    pub(crate) fn new(size: Size, objects: Vec<Option<ObjectId>>) -> Self {
        Self { size, objects }
    }

    /// What is seen at each pixel, row by row from the top left.
    pub fn pixels(&self) -> &[Option<ObjectId>] {
        &self.objects
    }

    /// What is seen at a pixel. None outside the image, on the background, and on a solid that has no id.
    #[inline]
    pub fn at(&self, x: u32, y: u32) -> Option<ObjectId> {
        let index = y as usize * self.size.width as usize + x as usize;
        *self.objects.get(index).filter(|_| x < self.size.width)?
    }
}
